"""What a caller may do. Each role may do all that the roles before it may."""

from typing import Literal, get_args

Role = Literal["reader", "app", "editor", "reviewer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
