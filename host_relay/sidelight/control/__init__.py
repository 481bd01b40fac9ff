"""Everything that acts on an agent: the gate, enrolment, terminals and the audit log."""
