:- relrl_format(1).

% The first rule with a legal match fires.
drop(Parcel, Here) :- goal_at(Parcel, Here).
'pick-up'(Parcel, _) :- unachieved_at(Parcel, _), aggregate_all(count, carried(_), Load), Load < 2.5.
ride(From, To) :- closer(road, wanted, From, To).
ride(_, 'dépôt').

:- section(background).
% goal_at(X1, X2): the goal asks for at(X1, X2).
% unachieved_at(X1, X2): the goal asks for at(X1, X2), which does not hold now.
wanted(Place) :- (carried(P), goal_at(P, Place) ; at(P, Place), not goal_at(P, Place)).

:- section(preconditions).
ride(From, To) :- 'courier-at'(From), road(From, To), toll(From, To, _).
drop(Parcel, Place) :- parcel(Parcel), carried(Parcel), 'courier-at'(Place), not empty.

:- section(axioms).
empty :- not carried(_).

:- section(signature).
domain('bike-courier').
type(place, [object]).
type(parcel, [object]).
type(letter, [parcel]).
constant('dépôt', place).
predicate(at, [parcel, place]).
predicate('courier-at', [place]).
predicate(carried, [parcel]).
predicate(road, [place, place]).
predicate(empty, []).
predicate(toll, [place, place, number]).
action(ride, [place, place]).
action('pick-up', [parcel, place]).
action(drop, [parcel, place]).

:- end.
