; A tank empties, once, into each of its beds whose valve is open. Some beds must be watered, and some must stay dry.
(define (domain garden)
  (:requirements :strips :typing :negative-preconditions :conditional-effects)
  (:types tank bed)
  (:predicates (feeds ?t - tank ?b - bed) (full ?t - tank) (open ?b - bed) (wet ?b - bed) (dry ?b - bed))
  (:action turn-valve :parameters (?b - bed)
    :precondition (and)
    :effect (and (when (open ?b) (not (open ?b))) (when (not (open ?b)) (open ?b))))
  (:action drain :parameters (?t - tank)
    :precondition (full ?t)
    :effect (and
      (not (full ?t))
      (forall (?b - bed) (when (and (feeds ?t ?b) (open ?b)) (and (wet ?b) (not (dry ?b))))))))
