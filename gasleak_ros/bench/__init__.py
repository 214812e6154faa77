"""Times every stage and interface against its peers, in one run."""
