"""What every section of the config shares. Each stage keeps its section in its own folder."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, model_validator


class Section(BaseModel):
    """Immutable settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, values: Any) -> Any:
        """Snakemake puts a user's `Images` beside the default `images`, not over it."""
        if not isinstance(values, dict):
            return values
        merged: dict[Any, Any] = {}
        for key, value in values.items():
            key = str(key).lower() if str(key).lower() in cls.model_fields else key
            both = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = merged[key] | value if both else value
        return merged


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)

# Names become folders and parts of commands.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=80)]
