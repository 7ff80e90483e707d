"""What a study is: a table of counts, its metadata and taxonomy, and how they are read."""
