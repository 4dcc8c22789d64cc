properties:
  counts: {type: string}
  cells: {type: string}
  sides: {enum: [1, 2], default: 2}
