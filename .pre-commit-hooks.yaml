- id: holdover
  name: holdover
  description: Audit the agent state that the policy names. Leaks span files, so it is not limited to staged ones.
  entry: holdover scan
  args: [--policy, holdover.yaml]
  language: python
  pass_filenames: false
  always_run: true

- id: holdover-secrets
  name: holdover (secrets in staged state)
  description: Search staged databases and transcripts for secrets. It needs no policy.
  entry: holdover scan --select secret
  language: python
  files: (?i)\.(db|sqlite3?|jsonl|pkl|pickle)$
  require_serial: true
