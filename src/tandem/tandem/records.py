"""YAML files that a person can edit: strict keys, a format version, and errors that name the place."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from tandem.errors import TandemError, suggest
from tandem.files import YAML, atomic


class Record(BaseModel):
    """A frozen mapping of a file, which refuses unknown keys and names the nearest right one."""

    model_config = ConfigDict(frozen=True, populate_by_name=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in data:
                if key not in known and key not in cls.model_fields:
                    raise ValueError(f"unknown key '{key}'. {suggest(str(key), known)}")
        return data


class Document(Record):
    """A whole file. Subclasses set `KIND` ("task"), and raise `VERSION` when their format changes."""

    KIND: ClassVar[str]
    VERSION: ClassVar[int] = 1
    format: str | None = None
    version: int = 1

    @model_validator(mode="before")
    @classmethod
    def _readable(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            kind, version = data.get("format"), data.get("version")
            if kind not in (None, f"tandem-{cls.KIND}"):
                raise ValueError(f"its format is '{kind}', but 'tandem-{cls.KIND}' is needed here")
            if str(version).replace(".", "", 1).isdecimal() and float(str(version)) > cls.VERSION:
                raise ValueError(
                    f"format version {version} is newer than this Tandem reads ({cls.VERSION}); upgrade Tandem"
                )
        return data


R = TypeVar("R", bound=Record)


class _Loader(yaml.SafeLoader):
    """Refuses a key given twice, of which YAML would silently keep the last."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        # Text pasted from a web page has these, and no editor shows them.
        self.buffer = self.buffer.replace("\N{NO-BREAK SPACE}", " ")

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_decimal(self, node: yaml.ScalarNode) -> int:
        """YAML 1.1 takes `040` for octal 32, which nobody who pads a number means."""
        return int(node.value) if node.value.lstrip("+-").isdigit() else self.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_decimal)


class _Dumper(yaml.SafeDumper):
    """Writes a list of numbers on one line."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, all(isinstance(each, int | float) for each in sequence))


def read_yaml(path: str | Path) -> dict[str, Any]:
    """The mapping that a YAML file holds."""
    YAML.check(path)
    try:
        data = yaml.load(Path(path).read_bytes(), _Loader)
    except OSError as error:
        raise TandemError(f"{path}: cannot read: {error.strerror}") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = "it has a tab; use spaces" if "'\\t'" in str(error.problem) else error.problem
        raise TandemError(f"{path}{line}: not valid YAML: {cause}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise TandemError(f"{path}: not YAML text in UTF-8 or UTF-16: {str(error).splitlines()[0]}") from error
    if not isinstance(data, dict):
        raise TandemError(f"{path}: {'is empty' if data is None else 'is not a mapping'}; expected `key: value` lines")
    return data


def check(data: Any, model: type[R], source: str | Path) -> R:
    """Validate `data`; an error names `source` and the key at fault."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        if first["input"] is None:
            cause = "has no value; give it one, or delete the key"
        elif first["type"] not in ("value_error", "missing"):
            cause += f", not {first['input']!r:.60}"
        raise TandemError(": ".join(filter(None, (str(source), place, cause)))) from None
    except TandemError as error:
        raise TandemError(f"{source}: {error}") from error


def load(path: str | Path, model: type[R]) -> R:
    """Read and validate a YAML file."""
    return check(read_yaml(path), model, path)


def save(path: str | Path, document: Document) -> None:
    """Write a document atomically, with its format and version first."""
    body = document.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"format", "version"})
    data = {"format": f"tandem-{document.KIND}", "version": document.VERSION, **body}
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
