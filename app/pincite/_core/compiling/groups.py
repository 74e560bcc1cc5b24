"""Makes groups of things that are known in pairs."""


def joined(pairs: list[tuple[int, int]]) -> list[list[int]]:
    """Return the groups that the pairs make, where two that share a member are one."""
    group_of: dict[int, set[int]] = {}
    for one, other in pairs:
        group = group_of.get(one, {one}) | group_of.get(other, {other})
        group_of |= dict.fromkeys(group, group)
    return sorted(sorted(group) for member, group in group_of.items() if member == min(group))
