# Every step but the model's and STAR's.
channels: [conda-forge]
dependencies:
  - python=3.13
  - anndata=0.13.4
  - h5py=3.16.0
  - leidenalg=0.11.0
  - matplotlib-base=3.11.2
  - numba=0.68.0
  - numpy=2.5.4
  - pandas=3.0.6
  - pyarrow=25.0.0
  - python-igraph=1.0.0
  - pyyaml=6.0.3
  - requests=2.34.2
  - scanpy=1.12.4
  - scikit-learn=1.9.1
  - scipy=1.18.1
  - statsmodels=0.15.0
  - tenacity=9.2.1
  - tqdm=4.70.1
  - urllib3=2.8.0
  - pip
  - pip:
      - datasets==5.2.0
      - filelock==4.7.0
      - gseapy==1.3.1
      - powerlaw==2.0.0
