//! Says whom a change to the Model Context Protocol schema breaks.
