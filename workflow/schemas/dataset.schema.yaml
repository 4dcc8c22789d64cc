$schema: https://json-schema.org/draft/2020-12/schema
description: Settings of every dataset.
properties:
  kind:
    description: An `atlas` is many cells from a time course. A `lineage` is whole embryos that were sequenced cell by cell.
    enum: [atlas, lineage]
  extends:
    description: Another dataset, yours or built in, whose settings this one starts from. A built-in name always means the built-in dataset.
    type: string
  preset:
    description: A set of defaults. `standard` is for your own data. `small` has a smaller model and fewer random draws, for a first look. `paper` is the papers' own procedure, which differs from `standard` only for an atlas.
    enum: [standard, small, paper]
    default: standard
  simulated:
    description: Whether the figures are marked as simulated. A `simulate` section turns this on.
    type: boolean
    default: false
