properties:
  network:
    description: How the gene networks are built, for the modules, for Figures 4 and 5 and for their controls.
    type: object
    properties:
      method:
        description: How a pair of genes is scored. `denoised` is co-expression along the axes that stand above the noise, and `blend` adds the model's predictions to that. `coexpression` is Pearson's correlation, and `attention` is the paper's method.
        type: string
        pattern: "^[a-z][a-z0-9_]*$"
        default: denoised
        presets: {paper: attention}
      min_cells:
        description: A gene gets edges only if it is seen in this many of a stage's cells, or in half of them if that is fewer.
        type: integer
        minimum: 1
        default: 20
      resamples:
        description: How many times a stage's network is built again from half of its embryos, to measure `stability`.
        type: integer
        minimum: 2
        default: 10
