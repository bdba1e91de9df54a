"""Binary heaps of a priority and an item, both below 2 ** 31. Word 0 of a queue holds its length."""

from relrl.kernels import Words, inline

_ITEM = (1 << 32) - 1


@inline
def push(words: Words, priority: int, item: int) -> None:
    """There must be room. Of equal priorities, the least item comes out first."""
    entry = priority << 32 | item
    words[0] += 1
    place = words[0]
    while place > 1 and words[place >> 1] > entry:
        words[place] = words[place >> 1]
        place >>= 1
    words[place] = entry


@inline
def pop(words: Words) -> tuple[int, int]:
    """Take out the least priority and its item."""
    first, entry = words[1], words[words[0]]
    words[0] -= 1
    place, size = 1, words[0]
    while 2 * place <= size:
        child = 2 * place + (words[2 * place + 1] < words[2 * place])
        if words[child] >= entry:
            break
        words[place], place = words[child], child
    words[place] = entry
    return first >> 32, first & _ITEM
