# The model's steps. torch comes through pip, whose Linux build carries its own CUDA: unlike
# conda's, it installs on a login node without a GPU and still uses the GPU of a compute node.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - datasets==5.2.0
      - numba==0.68.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - optuna==5.1.0
      - pandas==2.3.3
      - pyarrow==27.0.0
      - safetensors==0.8.0
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - statsmodels==0.15.0
      - threadpoolctl==3.8.0
      - torch==2.13.0
      - tqdm==4.70.2
      - transformers==5.27.1
