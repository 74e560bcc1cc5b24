"""What the rules that read a claim against its spans have in common. None of it uses a model.

A rule starts from `groups.groups_to_check`. The other modules are slow to import, so it imports them late.
"""
