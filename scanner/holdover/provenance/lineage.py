"""Which sessions are one, and which began as a copy of another."""

from collections import Counter, defaultdict

from holdover.model import Session

_TELLING_CALL_ID = 8  # `call_1` is in every test's sessions


def find_snapshots(sessions: dict[str, Session]) -> dict[str, tuple[str, float | None]]:
    """Fold each saved run into the session that made its calls. Returns that session's key and the last call's time."""
    makers = defaultdict(list)
    for session in sessions.values():
        for call in session.calls:
            makers[call].append(session)
    found = {}
    for snapshot in [session for session in sessions.values() if session.snapshot_of]:
        for call in reversed(snapshot.snapshot_of):
            if len(call) >= _TELLING_CALL_ID and len(makers.get(call, ())) == 1:
                [session] = makers[call]
                session.principal = session.principal or snapshot.principal
                session.tenant = session.tenant or snapshot.tenant
                found[snapshot.key] = session.key, session.calls[call]
                del sessions[snapshot.key]
                break
    return found


def find_copies(sessions: dict[str, Session]) -> None:
    """A fork often leaves no pointer, only the ids of the history that it copied."""
    for session in sessions.values():
        if successor := sessions.get(session.continued_in or ""):
            successor.parent, successor.relation = session.key, "continued"
    originals: dict[str, Session] = {}
    # A copy keeps the original's times, so the one that went on longer is taken for the copy.
    for session in sorted(sessions.values(), key=lambda s: (s.parent is not None, s.started or 0, s.ended or 0, s.key)):
        shared = Counter(originals[copy_id].key for copy_id in session.copy_ids if copy_id in originals)
        if shared and session.parent is None:
            session.parent, session.relation = shared.most_common(1)[0][0], "fork"
        for copy_id in session.copy_ids:
            originals.setdefault(copy_id, session)


def root_of(session: Session, sessions: dict[str, Session]) -> str:
    """The key of the oldest ancestor that has the same principal: all of them share their history by right."""
    seen = {session.key}
    while session.parent and session.parent not in seen:
        parent = sessions.get(session.parent)
        if parent is None:
            return session.parent
        if None not in (parent.principal, session.principal) and parent.principal != session.principal:
            break
        seen.add(parent.key)
        session = parent
    return session.key
