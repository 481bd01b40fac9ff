"""With privacy on, no screen can reach private text, whatever field it is in."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct, inspect
from msgspec.structs import replace

from sidelight.content.notices import toast
from sidelight.content.privacy import PUBLIC_TEXT, redacted
from sidelight.fleet import model
from sidelight.fleet.notices import Notice
from sidelight.history.model import Task
from tests.support.content import every_screen, snapshot

SECRET = "hunter2"


def poisoned(kind, public=False):
    """Any value of a type, with the secret in every text that is not listed as public."""
    match kind:
        case inspect.StrType():
            return st.just("public" if public else SECRET)
        case inspect.StructType(cls=cls, fields=fields):
            listed = PUBLIC_TEXT.get(cls, "").split()
            return st.builds(cls, **{f.name: poisoned(f.type, f.name in listed) for f in fields})
        case inspect.UnionType(types=members):
            return st.one_of([poisoned(member, public) for member in members])
        case inspect.DictType(value_type=item):
            return st.dictionaries(st.just("id"), poisoned(item))
        case inspect.TupleType(item_types=items):
            return st.tuples(*map(poisoned, items))
        case inspect.CollectionType(item_type=item):
            container = list if isinstance(kind, inspect.ListType) else tuple
            return st.lists(poisoned(item, public), max_size=2).map(container)
        case inspect.LiteralType(values=values) | inspect.EnumType(cls=values):
            return st.sampled_from(values)
    return st.none() if isinstance(kind, inspect.NoneType) else st.just(1)


def reachable(value):
    """Every text that a screen could read from it."""
    if isinstance(value, Struct):
        value = msgspec.structs.astuple(value)
    elif hasattr(value, "values"):
        value = list(value.values())
    if isinstance(value, str):
        return {value}
    return (
        {text for item in value for text in reachable(item)} if hasattr(value, "__len__") else set()
    )


@settings(max_examples=40)
@given(*(poisoned(inspect.type_info(kind)) for kind in (model.Session, model.Moment, Task)))
def test_a_snapshot_holds_no_private_text_for_any_screen_to_find(session, moment, task):
    plain = snapshot(
        "empty", sessions={"key": session}, timeline=[moment], tasks=[task], unreadable=[SECRET]
    )
    assert SECRET in reachable(plain)
    assert SECRET not in reachable(replace(plain, privacy=True))
    assert SECRET in reachable(plain.timeline)  # the fleet's own is untouched


def test_what_is_public_is_only_ids_names_of_things_and_our_own_words():
    names = {name for listed in PUBLIC_TEXT.values() for name in listed.split()}
    assert {name for name in names if not name.endswith(("id", "ids"))} == {
        "key", "session", "spawned", "forked_from", "client", "client_name", "account", "machine",
        "project", "branch", "name", "type", "tool", "model", "effort", "category", "activity",
    }  # fmt: skip


def test_a_new_field_is_private_until_it_is_listed():
    class Later(Struct):
        text: str = SECRET
        maybe: str | None = SECRET
        texts: tuple[str, ...] = (SECRET,)
        table: dict[str, str] = msgspec.field(default_factory=lambda: {SECRET: SECRET})
        files: dict[str, model.Text] = msgspec.field(default_factory=lambda: {SECRET: model.Text()})
        data: bytes = SECRET.encode()
        anything: object = SECRET
        nested: model.Text = model.Text(SECRET)
        count: int = 7

    assert SECRET not in repr(redacted(Later())) and not redacted(Later()).files
    assert redacted(Later()).count == 7


@pytest.mark.parametrize("scene", ["design", "trouble"])
def test_every_screen_works_under_privacy_and_shows_none_of_it(scene):
    def leaks(fleet):
        notices = [Notice(model.State.DONE, session) for session in fleet.sessions.values()]
        said = [*every_screen(fleet), *(toast(fleet, [notice]) for notice in notices)]
        text = msgspec.json.encode(said).decode()
        secrets = ("npm", "src/", "/home", "callers", "RSS", "Migrate", "rm -r", "advisory")
        return {secret for secret in secrets if secret in text}

    assert leaks(snapshot(scene))
    assert not leaks(snapshot(scene, privacy=True))
