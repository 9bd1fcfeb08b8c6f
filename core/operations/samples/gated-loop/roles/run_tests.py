"""Runs the tests and reports them as JUnit XML, as `pytest --junitxml=report.xml` would."""

import os
import sys
import unittest
from xml.etree.ElementTree import Element, ElementTree, SubElement

suite = unittest.defaultTestLoader.discover(".")
names = [test.id() for module in suite for case in module for test in case]
result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(suite)
faults = {test.id(): trace for test, trace in result.failures + result.errors}
report = Element("testsuite")
for name in names:
    case = SubElement(report, "testcase", name=name)
    if name in faults:
        SubElement(case, "failure").text = faults[name]
ElementTree(report).write(os.environ["TRIAGEDESK_JUNIT"])
print(f"{len(names) - len(faults)} of {len(names)} tests passed")
sys.exit(not result.wasSuccessful())
