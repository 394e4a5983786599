repo:
  namespace: hpcview
  api: v2.0
