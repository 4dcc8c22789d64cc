$schema: https://json-schema.org/draft/2020-12/schema
description: The top level of a config. A dataset may override `seed`, `device` and `figures`.
type: object
properties:
  run:
    description: The datasets to build when you ask for no particular file. If unset, they are all those that your config defines.
    type: array
    items: {type: string}
    minItems: 1
  datasets:
    description: Each dataset's settings, under its name. The name becomes a folder under results/, and may hold letters, digits, `_`, `.` and `-`.
    type: object
    propertyNames:
      description: A dataset's name may hold letters, digits, `_`, `.` and `-`.
      pattern: ^\w[\w.-]*$
    additionalProperties: {type: object}
  seed:
    description: The number that fixes every random choice.
    type: integer
    minimum: 0
    default: 0
  device:
    description: Where the model runs. `auto` takes a GPU if there is one. The run stops if you ask for `cuda` and there is none, or if torch cannot use the GPU.
    enum: [auto, cpu, cuda]
    default: auto
  figures:
    type: object
    properties:
      dpi:
        description: The resolution of the PNG files, in dots per inch.
        type: integer
        minimum: 50
        maximum: 1200
        default: 200
      font_size:
        description: The size of the labels, in points.
        type: number
        minimum: 4
        maximum: 14
        default: 7
