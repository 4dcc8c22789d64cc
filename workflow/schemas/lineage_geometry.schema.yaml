$schema: https://json-schema.org/draft/2020-12/schema
description: The shape of the embryo.
properties:
  geometry:
    description: "`ascidian`, or a table of contacts (stage, cell_a, cell_b, side). Without it there are no spatial terms."
    type: [string, "null"]
  contact_areas:
    description: A table of measured contact areas. It gives the contacts of its stages, in place of those of `geometry`.
    type: [string, "null"]
  contact_share:
    description: Two cells touch if their mean contact is this share of either one's surface (the paper's rule).
    type: number
    exclusiveMinimum: 0
    maximum: 1
    default: 0.05
  sisters:
    description: A table of sister cells (stage, cell_a, cell_b). Without it, sisters follow from names in Conklin's scheme.
    type: [string, "null"]
  positions:
    description: A table of one side's positions (stage, blastomere, x, y, z), for drawing the embryo.
    type: [string, "null"]
  symmetric:
    description: Whether the embryo has mirror symmetry. If not, every cell has a name of its own.
    type: boolean
    default: true
