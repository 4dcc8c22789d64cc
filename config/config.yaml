# The built-in datasets. To add your own, write a second file and pass it with --configfile.
# config/README.md lists every setting with its default.

run: [simulated-atlas, simulated-ascidian]

datasets:
  simulated-atlas:
    kind: atlas
    preset: small
    simulate: {}
    columns: {time: timepoint, embryo: fish, domain: domain, cell_type: cell_type}
    stages:
      early: [10hpf, 12hpf, 14hpf]
      middle: [16hpf, 19hpf]
      late: [24hpf, 2dpf, 3dpf, 5dpf, 10dpf]

  simulated-ascidian:
    kind: lineage
    preset: small
    simulate: {}
    geometry: ascidian
