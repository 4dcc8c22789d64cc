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
  gene_cosines: *gpu_node
  perturb: *gpu_node
  mask_genes: *gpu_node
  cell_losses: *gpu_node
  untrained_model: *gpu_node
  train_again: *gpu_node
  control_networks: *gpu_node
  embed_thinned_cells: *gpu_node
  thinned_gene_cosines: *gpu_node
  perturb_by_rank: *gpu_node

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

# Small jobs share a submission.
groups:
  cell_type_timing_figure: figures
  developmental_axis_figure: figures
  domain_trends_figure: figures
  draw_cell_types: figures
  draw_gene_expression: figures
  draw_held_out: figures
  draw_hypotheses: figures
  draw_latent_modes: figures
  draw_model_structure: figures
  draw_modes: figures
  draw_self_consistency: figures
  draw_stage_cell_types: figures
  draw_stage_gene_expression: figures
  draw_stage_modes: figures
  draw_variation: figures
  enriched_terms_figure: figures
  hourglass_controls_figure: figures
  hourglass_figure: figures
  hub_perturbation_figure: figures
  influence_figure: figures
  perturbation_schemes_figure: figures
  qc_figure: figures
  attention_network: topology
  network_topology: topology
  network_tables: influence
  influence: influence
  influence_terms: influence
  gene_similarity: trends
  domain_trends: trends
  cell_type_timing: trends
  differential_genes: genes
  gene_classes: genes
  components: genes
  sparse_model: modes
  collective_modes: modes
group-components:
  figures: 8
  topology: 4
