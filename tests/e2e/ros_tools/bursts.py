"""Publishes numbered Strings of 50 kB on /burst, and sends none again. Each line of its input says
how many, and is answered once they are sent."""

import itertools
import sys
import time
from dataclasses import dataclass

from cyclonedds.core import Policy, Qos
from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import make_idl_struct
from cyclonedds.pub import DataWriter
from cyclonedds.topic import Topic

String = dataclass(make_idl_struct("String", "std_msgs::msg::dds_::String_", {"data": str}))
participant = DomainParticipant()
topic = Topic(participant, "rt/burst", String)
writer = DataWriter(participant, topic, qos=Qos(Policy.Reliability.BestEffort))
numbers = itertools.count()
while not writer.get_matched_subscriptions():
    time.sleep(0.01)
for line in sys.stdin:
    for number in itertools.islice(numbers, int(line)):
        writer.write(String(f"{number:<50000}"))
    print(flush=True)
