properties:
  counts: {type: string}
  columns: {type: object}
  stages: {type: object}
