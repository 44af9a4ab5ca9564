agent-state:
  image: python:3.12
  needs: [test] # the job that keeps ./state as an artifact
  variables:
    GIT_SUBMODULE_STRATEGY: normal # tools/holdover
  before_script:
    - pip install ./tools/holdover
  script:
    - holdover scan --policy holdover.yaml --baseline baseline.json -o holdover.xml -o holdover.html
  artifacts:
    when: always
    paths: [holdover.html]
    reports:
      junit: holdover.xml
