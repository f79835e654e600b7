"""Progress goes to the `sdams` logger, which the command line sends to standard error."""

import logging

log = logging.getLogger("sdams")
