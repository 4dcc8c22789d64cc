properties:
  simulate:
    type: [object, "null"]
    default: null
    properties: {}
