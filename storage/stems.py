"""The Snowball stemmers that the index, the classifier and the entities share.

Threads can share them too: they have no cache, and hold the interpreter's lock throughout.
"""

from collections.abc import Callable

from Stemmer import Stemmer

english: Callable[[str], str] = Stemmer("english", 0).stemWord
russian: Callable[[str], str] = Stemmer("russian", 0).stemWord
