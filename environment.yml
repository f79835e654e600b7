# What pip cannot supply. Python packages are listed in pyproject.toml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - spacy-model-en_core_web_sm=3.8
