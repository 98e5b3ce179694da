"""offline-agent. The command line and its JSON are the public interface; these modules are internal."""

__version__ = "0.1.0"
