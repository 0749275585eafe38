"""`course publish`: a static site and a deck for each lesson, from stored notebooks alone."""
