"""From the rows under one sheet's header to checked values, a block and a column at a time."""
