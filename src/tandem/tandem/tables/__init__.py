"""The one way in, and out, for every table: delimited text as people and spreadsheets save it."""

from tandem.tables.reading import read_table
from tandem.tables.samples import hold
from tandem.tables.table import Table, TableError
from tandem.tables.writing import write_table

__all__ = ["Table", "TableError", "hold", "read_table", "write_table"]
