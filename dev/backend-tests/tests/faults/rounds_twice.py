import array


def e4m3_from_f32(value: float) -> int:
    """Rounds to the nearest f32 first."""
    return e4m3_encode(array.array("I", array.array("f", [value]).tobytes())[0])  # noqa: F821
