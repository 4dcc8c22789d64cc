$schema: https://json-schema.org/draft/2020-12/schema
description: Settings of every dataset.
properties:
  kind:
    description: "`atlas` is many cells over a time course; `lineage` is whole embryos, cell by cell."
    enum: [atlas, lineage]
  extends:
    description: Another dataset, of yours or built in, whose settings this one starts from. A built-in name always means the built-in dataset.
    type: string
  preset:
    description: "`standard` trains an atlas on hidden molecules, and has the paper's sizes for a lineage. `small` has a smaller model and fewer draws, for a first look. `paper` is the papers' own procedure."
    enum: [standard, small, paper]
    default: standard
  simulated:
    description: Marks the figures as simulated. A `simulate` section turns it on.
    type: boolean
    default: false
