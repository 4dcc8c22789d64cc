$schema: https://json-schema.org/draft/2020-12/schema
description: The top level of a config. A dataset may override `seed`, `device` and `figures`.
type: object
properties:
  run:
    description: The datasets that the default target builds. Without it, those that your config defines.
    type: array
    items: {type: string}
    minItems: 1
  datasets:
    description: Each dataset's settings, by name. A name is a folder under results/, of letters, digits, `_`, `.` and `-`.
    type: object
    propertyNames:
      description: A dataset's name may hold letters, digits, `_`, `.` and `-`.
      pattern: ^\w[\w.-]*$
    additionalProperties: {type: object}
  seed:
    description: Seeds every random choice.
    type: integer
    minimum: 0
    default: 0
  device:
    description: Where the model runs. `auto` takes a GPU if there is one; `cuda` without one is an error, and so is a GPU that torch cannot use.
    enum: [auto, cpu, cuda]
    default: auto
  figures:
    type: object
    properties:
      dpi:
        description: Resolution of the PNG files.
        type: integer
        minimum: 50
        maximum: 1200
        default: 200
      font_size:
        description: Size of labels, in points.
        type: number
        minimum: 4
        maximum: 14
        default: 7
