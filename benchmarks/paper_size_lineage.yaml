# Simulated embryos with the paper's sizes, trials and draws.
datasets:
  paper-size: {extends: simulated-ascidian, preset: paper}
