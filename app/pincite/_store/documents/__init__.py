"""Operations on pages, answers and edges: writing, reading, merging, repinning and reviewing them."""
