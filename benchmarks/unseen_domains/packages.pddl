; A package needs its libraries for as long as it is installed, and its build tools only to be installed. The goal wants
; some packages, bans some, and leaves the others free. A banned one may have to be installed for a while. Untyped.
(define (domain packages)
  (:requirements :strips :negative-preconditions :disjunctive-preconditions :universal-preconditions)
  (:predicates (links ?p ?library) (built-with ?p ?tool) (installed ?p))
  (:action install :parameters (?p)
    :precondition (and
      (not (installed ?p))
      (forall (?library) (imply (links ?p ?library) (installed ?library)))
      (forall (?tool) (imply (built-with ?p ?tool) (installed ?tool))))
    :effect (installed ?p))
  (:action remove :parameters (?p)
    :precondition (and (installed ?p) (forall (?user) (imply (links ?user ?p) (not (installed ?user)))))
    :effect (not (installed ?p))))
