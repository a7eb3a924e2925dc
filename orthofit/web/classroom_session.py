"""One tab's membership of a class. The tab keeps it, and sends it with each request."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from orthofit.classroom import open_repository
from orthofit.classroom.errors import MembershipError
from orthofit.classroom.limits import MAX_ADDRESS_LENGTH
from orthofit.classroom.records import Member
from orthofit.data.store.uploads import Store

if TYPE_CHECKING:
    from orthofit.classroom.repository import ClassRepository

BROWSER_FIELDS = {"site_url", "is_site_public", "resumable_code"}

Panel = Literal["", "invitation", "data", "confirm-end", "confirm-discard"]
ShortText = Annotated[str, Field(max_length=200)]
FormValues = Annotated[list[ShortText], Field(max_length=10)]


class TabState(BaseModel):
    """What the browser stores between requests.

    Attributes
    ----------
    code, token : str
        The credentials, or empty outside a class.
    synced_address : str, optional
        The class's address when this tab last published or followed it.
    panel : str
        The part of the class bar that is expanded.
    draft : list of str
        A typed row that is invalid, or that awaits confirmation.
    site_url, is_site_public, resumable_code
        `BROWSER_FIELDS`: the address that students open, whether the server announced it, and
        the code of a class that another tab started.
    """

    code: ShortText = ""
    token: ShortText = ""
    synced_address: Annotated[str, Field(max_length=MAX_ADDRESS_LENGTH)] | None = None
    panel: Panel = ""
    draft: FormValues = []
    site_url: Annotated[str, Field(max_length=2_000, pattern="^(https?://|$)")] = ""
    is_site_public: bool = False
    resumable_code: ShortText = ""


@dataclass
class ClassSession:
    """The tab's state, and the member that it authenticates as."""

    store: Store
    tab: TabState
    member: Member | None = None

    @classmethod
    def from_state(cls, store: Store, state: Mapping[str, Any] | None) -> "ClassSession":
        """Return an unauthenticated session. A malformed `state` counts as none."""
        try:
            return cls(store, TabState.model_validate(state or {}))
        except ValidationError:
            return cls(store, TabState())

    @cached_property
    def repository(self) -> "ClassRepository":
        """The classes. Nothing opens the database until this is first read."""
        return open_repository(self.store)

    def refresh_member(self) -> None:
        """Read the class's current state. If it has ended, leave it and raise MembershipError."""
        if self.tab.code:
            try:
                self.member = self.repository.get_member(self.tab.code, self.tab.token)
            except MembershipError:
                self.clear_membership()
                raise

    def get_member(self) -> Member:
        """Return the member, or raise MembershipError outside a class."""
        if self.member is None:
            raise MembershipError("This tab is not in a class.")
        return self.member

    def set_membership(self, member: Member, token: str) -> None:
        """Replace any earlier membership."""
        self.clear_membership()
        self.member, self.tab.code, self.tab.token = member, member.state.code, token

    def clear_membership(self) -> None:
        """Drop the tab's membership. The class keeps the student's responses."""
        if self.tab.code == self.tab.resumable_code:
            self.tab.resumable_code = ""
        self.member = None
        self.tab = TabState(**self.tab.model_dump(include=BROWSER_FIELDS))

    def to_state(self) -> dict[str, Any] | None:
        """Return what the tab must keep, or None outside a class."""
        if self.member is None:
            return None
        role = "following" if self.member.is_following else "released"
        return self.tab.model_dump(exclude=BROWSER_FIELDS) | {
            "role": "teacher" if self.member.is_teacher else role,
            "version": self.member.version,
        }
