$schema: https://json-schema.org/draft/2020-12/schema
description: The shape of the embryo.
properties:
  geometry:
    description: Which cells touch. Give `ascidian`, or a table with the columns stage, cell_a, cell_b and side. Without it, only embryo-wide interactions are fitted.
    type: [string, "null"]
  contact_areas:
    description: A table of measured areas of contact. At the stages that it covers, it replaces the contacts of `geometry`.
    type: [string, "null"]
  contact_share:
    description: With `contact_areas`, two cells touch if their contact is on average at least this share of either one's surface. The default is the paper's.
    type: number
    exclusiveMinimum: 0
    maximum: 1
    default: 0.05
  sisters:
    description: A table of sister cells, with the columns stage, cell_a and cell_b. If unset, sisters are worked out from names in Conklin's scheme, such as B6.1.
    type: [string, "null"]
  positions:
    description: A table of the positions of one side's cells, with the columns stage, blastomere, x, y and z. It is used to draw the embryo, and to compare the modes with its axes.
    type: [string, "null"]
  symmetric:
    description: Whether the embryo has mirror symmetry. If it has none, every cell needs a name of its own.
    type: boolean
    default: true
