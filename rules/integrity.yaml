defaults:
  controls: [NIST SI-7, NIST SI-7(1), NIST AU-9, OWASP ASI06, ATLAS AML.T0092, CWE-345]
rules:
  - id: integrity.misplaced
    title: A snapshot is stored under another's id
    severity: high
    when: {note: misplaced}
    per: [session, about]
    message: A record of $holder says inside that it belongs to another $about.
    why: Restoring it would load some other session's state, and the framework would not notice.
    remedy: Do not restore it. Find how it was copied there, and recover the right one from a backup.
    examples:
      fail:
        - about: A checkpoint's body has another id than its row.
          records: [{session: a, kind: checkpoint, notes: [{trait: misplaced, about: checkpoint}]}]
      pass:
        - about: The ids agree.
          records: [{session: a, kind: checkpoint}]

  - id: integrity.damaged
    title: A history has broken links
    severity: low
    when: {note: damaged}
    per: [store, about]
    message: In this store $about.
    why: Ordinary bugs and pruning cause this far more often than tampering, but a resume may lose part of the history.
    remedy: Nothing, unless you need that history. Only a seal can show whether it was changed on purpose.
    examples:
      fail:
        - about: A line's parent was never saved.
          records: [{session: a, notes: [{trait: damaged, about: a line's parent is missing}]}]
      pass:
        - about: Every parent is there.
          records: [{session: a, text: Hello.}]
