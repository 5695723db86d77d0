"""Tells a repeat from a change from a look-alike, by what differs between two statements.

Similarity cannot do it: "port 8080" is nearer to "port 9090" than to its own paraphrase.
"""

from memlake.write.compare.difference import Relation
from memlake.write.compare.news import implied
from memlake.write.compare.relation import relation, resembles
from memlake.write.compare.statement import Statement, parse

__all__ = ["Relation", "Statement", "implied", "parse", "relation", "resembles"]
