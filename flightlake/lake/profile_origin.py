"""Where a file's profile was found, as the column `profile_from` holds it."""

import json
from dataclasses import asdict, dataclass
from functools import cache, cached_property

# In place of a path, for profiles that have no file to be read from again.
IN_ARCHIVE, FROM_PYTHON = "(in the archive)", "(from Python)"


@dataclass(frozen=True)
class ProfileOrigin:
    # The profile is the one that `--profile` named, or else the nearest above the file.
    named: str | None = None
    nearest: str | None = None
    layout: str | None = None
    # A moved or copied file inherits its original's profile. These are that profile's settings,
    # for when its own file is gone.
    inherited: str | None = None

    @staticmethod
    @cache
    def parse(text: str | None) -> "ProfileOrigin":
        return ProfileOrigin(**json.loads(text or "{}"))

    @cached_property
    def text(self) -> str:
        return json.dumps({name: value for name, value in asdict(self).items() if value})

    def outranks(self, other: "ProfileOrigin") -> bool:
        """Whether a file would lose its profile by having `other` in place of this one.

        It would if `other` is no profile at all, or one from further up the same folders.
        """
        if other.named or other.layout or other.inherited:
            return False
        if other.nearest is None:
            return bool(self.named or self.nearest or self.layout)
        above = other.nearest.rpartition("/")[0] + "/"
        return self.nearest != other.nearest and (self.nearest or "").startswith(above)
