- id: pincite-lint
  name: pincite lint
  description: Checks the citations of a wiki folder. Name the folder in `args`.
  language: python
  entry: pincite lint
  args: ["."]
  # A change to a source can break a page that was not touched.
  pass_filenames: false
  always_run: true
