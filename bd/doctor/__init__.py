"""`bd doctor`: reads everything, says what is wrong and what to do, and repairs what it can without loss."""
