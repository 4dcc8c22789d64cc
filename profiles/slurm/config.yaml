# ---- Your site ----------------------------------------------------------------------------
default-resources:
  slurm_partition: cpu # for every job but the model's
  # slurm_account: my-lab
set-resources:
  train: &gpu_node
    slurm_partition: gpu # with `device: cpu`, name the CPU partition here too
    # gpu_model: h100
# ---- The rest suits any site --------------------------------------------------------------
  search: *gpu_node
  model_quality: *gpu_node
  embed_cells: *gpu_node
  attention: *gpu_node
  link_genes: *gpu_node
  gene_cosines: *gpu_node
  perturb: *gpu_node
  mask_genes: *gpu_node
  model_controls: *gpu_node
  train_again: *gpu_node
  retrained_evidence: *gpu_node
  control_networks: *gpu_node

executor: slurm
jobs: 100
cores: 16 # the most for one job; without it, threads shrink to those of the login node
local-cores: 4
retries: 2 # each retry doubles a job's memory and time
keep-going: true
rerun-incomplete: true
slurm-requeue: true # a pre-empted training job goes on from its last checkpoint
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
seconds-between-status-checks: 10
