def check_strict(value: Any, name: str | None = None) -> None:
    """Raises `ValidationError` unless the types without `--lenient` would take `value`.

    A model is checked as its own class, unless `name` names another type.
    """
    classes = (each.__name__ for each in type(value).__mro__)
    name = name or next((each for each in classes if each in _DEFINITIONS), None)
    if name not in _DEFINITIONS:
        raise TypeError(f"the schema has no type {name or type(value).__name__!r}")
    Checked(_DEFINITIONS[name]).validate(value)
