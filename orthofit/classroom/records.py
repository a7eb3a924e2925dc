"""Snapshots of a class, as the repository returns them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ClassState:
    """One class.

    Attributes
    ----------
    code : str
        What students type in order to join.
    data_token : str
        Gives read access to the class's rows and shared upload.
    seed : int
        Determines the hidden truth from which students draw samples.
    revision, data_revision, write_count : int
        Count the teacher's changes, the changes to the rows, and all writes.
    address : str
        The teacher's page, which students follow while `is_paced`.
    upload_token : str
        The share token of the upload that the teacher has agreed to share.
    tallied_activity : str
        The question whose vote counts are shown before its answer.
    revealed_activities : list of str
        The activities that accept no more responses.
    measurements : list of str
        The column names of the class's own data.
    """

    code: str
    data_token: str
    seed: int
    revision: int
    data_revision: int
    write_count: int
    student_count: int
    address: str
    is_paced: bool
    is_joinable: bool
    is_collecting: bool
    upload_token: str
    tallied_activity: str
    revealed_activities: list[str]
    measurements: list[str]


@dataclass(frozen=True)
class Member:
    """An authenticated teacher or student, with the state of their class."""

    state: ClassState
    student_number: int | None  # None for the teacher

    @property
    def is_teacher(self) -> bool:
        """Whether the member controls the class."""
        return self.student_number is None

    @property
    def is_following(self) -> bool:
        """Whether the member is a student who is held on the teacher's page."""
        return not self.is_teacher and self.state.is_paced

    @property
    def row_owner(self) -> str:
        """The `DataRow.owner` of a student's own row."""
        return f"student-{self.student_number}"

    @property
    def version(self) -> str:
        """A string that changes whenever this member's page needs a refresh."""
        state = self.state
        return f"{state.revision}.{state.write_count if self.is_teacher else state.data_revision}"


@dataclass(frozen=True)
class DataRow:
    """One row of the class's own data."""

    row_id: int
    owner: str
    values: list[float]
