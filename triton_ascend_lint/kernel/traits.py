"""The kinds of operation that analysis and rules ask about. Each operation's description lists its own."""

from __future__ import annotations

from enum import Enum


class Trait(str, Enum):
    """A trait can stand wherever the name of an operation can. Its value says what it means."""

    VIEWS = "Reads the same lanes under another shape, at no cost"
    REARRANGES = "Holds only lanes of its tensor operands; a branch or a loop that hands one on does too"
    PICKS = "Rearranges, and may drop lanes"
    SELECTS = "Rearranges, or chooses between operands"
    PASSES_ON = "Selects, or converts"
    EXACT = "Rounds nothing, whatever the dtype"
    CREATES = "Fills a new tensor with one number"
    COMPUTES = "Works out a number or a comparison for each lane"
    ARITHMETIC = "Adds, subtracts or multiplies lane by lane"
    ADDS = "Adds or subtracts, within lanes or across them"
    COMMUTES = "Takes its operands in any order and grouping, so the back end can reduce with it"
    NO_COMBINER = "The back end has no reduction whose combiner ends in it"
    DIVIDES = "Gives a quotient or a remainder"
    COMPARES = "Compares"
    ORDERS = "Compares by size"
    BITWISE = "Works on the bits of integers"
    LOGIC = "Joins or inverts masks"
    MATH = "A function of floats, such as `sqrt`"
    EXPONENTIAL = "An exponential"
    ROUNDS = "Rounds to a whole number"
    RISING = "Keeps the order of its operand's lanes"
    DAMPS = "Keeps a large operand from giving a large result"
    KEEPS_ZERO = "Gives zero where its first operand is zero"
    RANDOM = "Makes random numbers"
    REDUCES = "Reduces along axes"
    SCANS = "Gives running results along an axis"
    MULTIPLIES_MATRICES = "Runs on the matrix unit"
    COMBINES = "Each lane of its result depends on several of an operand"
    ACCESSES = "Loads, stores or updates memory"
    WRITES = "Stores or updates memory"
    ESCAPES = "Memory may be written through its pointers in a way that tal does not follow"
    EFFECT = "Is compiled even when nothing takes its result"
    WINDOWS = "Makes a block pointer or a descriptor"
    STATES_DTYPE = "Chooses the dtype of its result, whatever its operands have"
    ONE_DTYPE = "Promotes nothing, so its operands must agree"
    WIDENS_HALVES = "Works in fp32 where fp16 meets bf16"
    TYPES_LITERALS = "Makes a literal a scalar first, where arithmetic gives it the other operand's dtype"
    FOLDS = "Is a `constexpr` when its operands are, and takes run-time values too"
    RUN_TIME = "Is never a `constexpr`"
    IN_ADDRESS = "Costs nothing where it only makes an address or a mask"
    MOVABLE = "The compiler can move it into a loop over lanes, and work it out there for one lane"
    COUNTS = "Takes integers"
    LOOPS = "Is what a `for` runs over"
    RECORDS = "Notes something about the code, and is no work at run time"
    OPAQUE = "tal does not follow what it does with its operands"


#: The traits that come with each one.
IMPLIED = {
    Trait.VIEWS: (Trait.REARRANGES,),
    Trait.PICKS: (Trait.REARRANGES,),
    Trait.REARRANGES: (Trait.SELECTS, Trait.IN_ADDRESS),
    Trait.SELECTS: (Trait.PASSES_ON, Trait.EXACT),
    Trait.ORDERS: (Trait.COMPARES,),
    Trait.COMPARES: (Trait.COMPUTES, Trait.STATES_DTYPE, Trait.TYPES_LITERALS, Trait.IN_ADDRESS, Trait.MOVABLE),
    Trait.ARITHMETIC: (Trait.COMPUTES, Trait.MOVABLE),
    Trait.EXPONENTIAL: (Trait.MATH, Trait.RISING),
    Trait.MULTIPLIES_MATRICES: (Trait.COMBINES, Trait.STATES_DTYPE),
    Trait.WRITES: (Trait.ACCESSES, Trait.EFFECT),
    Trait.OPAQUE: (Trait.ESCAPES, Trait.EFFECT),
    Trait.ACCESSES: (Trait.STATES_DTYPE,),
    Trait.LOOPS: (Trait.COUNTS,),
    **dict.fromkeys((Trait.DIVIDES, Trait.MATH, Trait.ROUNDS), (Trait.COMPUTES,)),
    **dict.fromkeys((Trait.REDUCES, Trait.SCANS), (Trait.COMBINES,)),
}
