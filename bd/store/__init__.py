"""This clone's copy of the tracker: the journal, the index that is made from it, and all of the SQL."""
