; Each exam is announced, for good, for a sitting that is open to it. Exams that share students cannot share a sitting.
(define (domain exams)
  (:requirements :strips :typing :negative-preconditions :conditional-effects :action-costs)
  (:types exam sitting)
  (:predicates (clashes ?e ?other - exam) (open-to ?s - sitting ?e - exam) (announced ?e - exam))
  (:functions (fee ?s - sitting ?e - exam) - number (total-cost) - number)
  (:action announce :parameters (?e - exam ?s - sitting)
    :precondition (and (open-to ?s ?e) (not (announced ?e)))
    :effect (and
      (announced ?e)
      (forall (?other - exam) (when (clashes ?e ?other) (not (open-to ?s ?other))))
      (increase (total-cost) (fee ?s ?e)))))
