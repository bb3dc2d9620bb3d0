"""Publishes a number on each of as many topics as its argument says, through Cyclone DDS."""

import sys
import time
from dataclasses import dataclass

from cyclonedds.core import Policy, Qos
from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import make_idl_struct
from cyclonedds.idl.types import int32
from cyclonedds.pub import DataWriter
from cyclonedds.topic import Topic

Number = dataclass(make_idl_struct("Int32", "std_msgs::msg::dds_::Int32_", {"data": int32}))
participant = DomainParticipant()
latched = Qos(Policy.Reliability.Reliable(10**9), Policy.Durability.TransientLocal)
writers = [
    DataWriter(participant, Topic(participant, f"rt/t{number}", Number), qos=latched)
    for number in range(int(sys.argv[1]))
]
for writer in writers:
    writer.write(Number(1))
print("ready", flush=True)
time.sleep(300)
