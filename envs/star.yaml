# Indexing and alignment. With `star.executable` set, this env is never built.
channels: [conda-forge, bioconda]
dependencies:
  - python=3.11
  - numpy=2.4.6
  - openpyxl=3.1.5
  - star=2.7.10b
